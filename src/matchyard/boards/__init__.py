"""What grid games share: winning lines, symmetries and their pictures."""
