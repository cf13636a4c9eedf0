"""What runs in the GitHub Action."""
