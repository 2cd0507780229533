"""The intermediate representation: vector values in SSA form, renamed lane by lane."""
