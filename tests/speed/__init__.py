"""The speed benchmark behind `make bench`. pytest collects nothing here."""
