from npi_exact.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
