"""From the bytes of a blob to a Program."""

from dxbc2wgsl.diagnostics import MalformedError, ShaderWarning
from dxbc2wgsl.dxbc.container.checksum import has_checksum
from dxbc2wgsl.dxbc.container.chunks import MAGIC, Chunk, read_chunks, read_header
from dxbc2wgsl.dxbc.container.field_names import CHECKSUM, SIZE
from dxbc2wgsl.dxbc.container.identification import without_code
from dxbc2wgsl.dxbc.decoder import decode
from dxbc2wgsl.dxbc.definitions import read_reflection, read_table_classes
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.signatures import read_signature


def read_program(blob: bytes) -> Program:
    """Decodes a shader of any stage. Raises only MalformedError and UnsupportedError."""
    chunks = read_chunks(blob)
    code = _code_chunk(chunks)
    program = decode(code)
    for chunk in chunks:
        tag = chunk.tag
        if chunk is code or tag == "STAT":
            continue
        if tag == "ISGN" or tag == "ISG1":
            program.inputs = read_signature(chunk)
        elif tag == "OSGN" or tag == "OSG5" or tag == "OSG1":
            program.outputs = read_signature(chunk)
        elif tag == "RDEF":
            read_reflection(chunk, program)
        elif tag == "PCSG" or tag == "PSG1":
            program.patch_constants = read_signature(chunk)
        elif tag == "IFCE":
            program.table_classes = read_table_classes(chunk)
        elif tag == "SPDB":
            program.debug_chunk = chunk

    # Last, because it is the slowest step and a refusal should not wait for it.
    header = read_header(blob)
    size: int = header.number(SIZE)
    if not has_checksum(blob if size == len(blob) else blob[:size], header.raw(CHECKSUM)):
        program.warnings.append(
            ShaderWarning(
                "wrong-checksum",
                "the checksum does not match, so the blob was edited or damaged after it was "
                "compiled; Direct3D would reject it",
                header.place(CHECKSUM),
            )
        )
    if size < len(blob):
        _warn_of_a_second_container(blob, size, program)
    return program


def _warn_of_a_second_container(blob: bytes, size: int, program: Program) -> None:
    """Warns if a second shader follows the container, since the user probably wants it too."""
    if blob.startswith(MAGIC[:2], size) or blob.find(MAGIC, size) >= 0:
        message = "another shader, whole or in part, follows this one and was left out: use extract"
        program.warnings.append(ShaderWarning("unread-shader", message, size))


def _code_chunk(chunks: list[Chunk]) -> Chunk:
    code: Chunk | None = None
    for chunk in chunks:
        if chunk.tag == "SHEX" or chunk.tag == "SHDR":
            if code is not None:
                raise MalformedError(
                    "bad-container", "the container holds two programs", chunk.start - 8
                )
            code = chunk
    if code is None:
        raise without_code([chunk.tag for chunk in chunks])
    return code
