"""`feida doctor`: checks what a server needs, changes nothing, and says how to fix each fault."""
