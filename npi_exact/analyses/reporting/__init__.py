"""What the analyses' reports and figures share. It only formats what a result already has."""
