"""The runner of a notebook's cells: IPython's own shell, set up like Jupyter's kernel."""
