"""HTTP, Wyoming and the web page: thin layers over `Voice`."""
