"""A user's work: data, designs, results, and saving them."""
