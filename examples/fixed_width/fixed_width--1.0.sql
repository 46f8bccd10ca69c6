\echo Use "CREATE EXTENSION fixed_width" to load this file. \quit

-- Other sessions need this too, or the library in session_preload_libraries.
LOAD 'fixed_width';
