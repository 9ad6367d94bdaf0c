"""Moving from Rasa: importing a project, and serving its clients. See docs/rasa.md."""
