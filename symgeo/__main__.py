"""`python -m symgeo`."""

import sys

from symgeo.cli import main

sys.exit(main())
