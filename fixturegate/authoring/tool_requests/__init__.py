"""The file beside a conversation that holds the HTTP requests of its tools."""
