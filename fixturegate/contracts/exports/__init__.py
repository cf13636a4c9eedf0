"""One module for each eval runner that contracts are exported to."""
