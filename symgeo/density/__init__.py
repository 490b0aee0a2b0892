"""From a declared density to formulas: observations, recognition, general geometry, products."""
