"""What a method is, the parts that methods share, and SPLH itself."""
