"""Text to constraints: words, lexer, grammar, then meaning."""
