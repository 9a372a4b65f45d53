"""Systems as files: .fis, rule tables and generated code."""
