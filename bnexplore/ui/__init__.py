"""The dashboard's state and shared widgets. With pages/ and app.py, this is all that imports Streamlit."""
