"""What leaves the program as a file, beyond pictures: networks, tables, the report and the study."""
