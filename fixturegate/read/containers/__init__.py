"""One module for each recorder's file format."""
