"""What is made of finished runs: scores, exported files and skill libraries.

Each reads a journal or a submission and starts no process. Every interval comes from the one `bootstrap`.
"""
