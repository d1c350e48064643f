"""What a fit says of the reviews, as plain tables. Nothing here knows a chart or a page."""
