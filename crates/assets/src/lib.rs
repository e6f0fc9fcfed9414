//! Tables, pictures and levels turned into Jack classes.
