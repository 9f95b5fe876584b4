"""What the analyses share: their declaration, options and result, and how a test is scored."""
