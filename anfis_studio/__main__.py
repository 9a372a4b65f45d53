"""``python -m anfis_studio``."""

from anfis_studio.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
