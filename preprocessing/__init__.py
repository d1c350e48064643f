"""Files to reviews to a corpus."""
