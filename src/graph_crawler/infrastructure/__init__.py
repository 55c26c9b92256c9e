"""Networks, files, databases and parsers, each library behind one small module."""
