//! Flow-language content from Connect or its console, read as a document.
