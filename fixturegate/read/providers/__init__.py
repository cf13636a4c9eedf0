"""One module for each provider's wire format."""
