"""What the command line does: config to specs, specs to records, records to outputs."""
