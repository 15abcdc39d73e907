"""The methods that SPLH is compared with, one a file."""
