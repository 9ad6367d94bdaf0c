"""The HTTP side: the API, the widget and the staff console."""
