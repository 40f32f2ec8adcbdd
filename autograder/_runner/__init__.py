"""The boundary. Student code runs in a child; only plain data and text come back."""
