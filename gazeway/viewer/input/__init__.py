"""Windows, and what their keys, mouse and controller do."""
