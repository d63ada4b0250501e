"""How long a page will take: an estimate before its work starts, and the time left as it runs."""
