"""What an author writes checks with, and the pytest plugin that runs them."""
