"""Review recorded LLM conversations and eval contracts. Knows no terminal and no GitHub."""
