"""The function through which all invocations of a workgroup agree on a value."""

from typing import Final

from dxbc2wgsl.layout.declared import DeclaredMemory

IS_FIRST: Final = "d3d_is_first"  # a private variable: whether this is the group's first invocation
_THROUGH_A_VARIABLE: Final = """var<workgroup> d3d_agreed: atomic<u32>;

fn d3d_broadcast(value: u32) -> u32 {
  atomicStore(&d3d_agreed, value);
  return workgroupUniformLoad(&d3d_agreed);
}"""


def broadcast_function(lender: DeclaredMemory | None) -> str:
    """Returns the declaration of `d3d_broadcast`.

    If there is no room for a variable of its own, it borrows the first word of the array `lender`.
    """
    if lender is None:
        return _THROUGH_A_VARIABLE
    field = lender.fields[0]
    place = f"{lender.name}[0]" + (f".{field.member}" if field.member else "")
    place += "[0]" if field.is_array else ""
    # WGSL has no pointer to one component of a vector.
    component = ".x" if field.width > 1 and not field.is_array else ""
    read, write = place + component, f"{place}{component} = {{}};"
    if field.is_atomic:
        read, write = f"atomicLoad(&{place})", f"atomicStore(&{place}, {{}});"
    return f"""var<private> {IS_FIRST}: bool;

fn d3d_broadcast(value: u32) -> u32 {{
  workgroupBarrier();
  var d3d_kept = 0u;
  if {IS_FIRST} {{
    d3d_kept = {read};
    {write.format("value")}
  }}
  let d3d_agreed = workgroupUniformLoad(&{place}){component};
  if {IS_FIRST} {{ {write.format("d3d_kept")} }}
  workgroupBarrier();
  return d3d_agreed;
}}"""
