"""The modules emitted for the shipped families; `symgeo generate` writes them."""
