"""What a world is made of: rows, history, mail, leases and checksums."""
