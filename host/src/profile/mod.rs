//! A labeler's definition as a file to read and edit.
