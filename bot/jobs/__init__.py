"""Background work. The queues carry only ids; rows in SQL say what is left to do."""
