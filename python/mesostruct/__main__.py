"""`python -m mesostruct`."""

from .cli import main

raise SystemExit(main())
