"""Hull and domain shaders around the tessellator."""

import numpy as np

from tests.support.assembler import assemble
from tests.support.assembler_containers import signature
from tests.support.pipelines import blank, captured, draw, into, shader, within


def squares(backend, rows, **arguments):
    """Each row is a corner and a factor. The hull and domain shaders scale a square to size 1."""
    return draw(
        backend,
        len(rows),
        [[*row, 1] for row in rows],
        hull=shader("squares_hs"),
        domain=shader("squares_ds"),
        topology="patch-list-1",
        resources={"hs:b0": np.float32([0.25]), "ds:b0": np.float32([4])},
        **arguments,
    )


def test_each_patch_is_covered_and_a_culled_one_still_takes_a_number(backend):
    rows = [[-1, -1, 3], [0, -1, 0], [0, 0, 5]]
    image = squares(backend, rows, pixel=shader("primitive_id_ps"), targets={"o0": blank()})["o0"]
    numbers = np.where(image[..., 3], image[..., 0].astype(int), -1)
    assert numbers.tolist() == [[-1, -1, 2, 2]] * 2 + [[0, 0, -1, -1]] * 2  # 11.7.9.1


def test_patches_keep_their_order_over_batches(backend):
    rows = [[0, 0, 1 + n % 3] for n in range(7)]
    capture = {"so0": into(999, 2, "ID")}
    found = captured(squares(backend, rows, capture=capture, instances=2, options=within(450)))
    patches = [[n, n] for n in range(7) for _ in range(6 * (1 + n % 3) ** 2)]
    assert found.tolist() == patches * 2


def test_a_patch_that_is_too_much_for_the_geometry_shader_is_sliced(backend):
    """All that it may emit for the 8,192 triangles of one patch would take 8 MiB."""
    capture = {"so0": into(9000, 2, "ID", "AREA")}
    arguments = {"geometry": shader("measure_gs"), "capture": capture, "options": within(4096)}
    found = captured(squares(backend, [[0, 0, 64], [0, 0, 2]], **arguments))
    assert found[:, 0].tolist() == [0] * 8192 + [1] * 8
    assert abs(found[:, 1].view(np.float32)).tolist() == [1 / 8192] * 8192 + [1 / 8] * 8


def test_a_geometry_shader_for_points_gets_the_first_vertex_of_each_triangle(backend):
    first = assemble("""gs_4_0
        dcl_input_siv v[1][0].xyzw, position
        dcl_inputprimitive point
        dcl_outputtopology pointlist
        dcl_output_siv o0.xyzw, position
        dcl_maxout 1
        mov o0, v[0][0]
        emit
        ret""")
    capture = {"so0": into(99, 4, "SV_Position")}
    corners = captured(squares(backend, [[0, 0, 3]], capture=capture))
    found = captured(squares(backend, [[0, 0, 3]], capture=capture, geometry=first))
    assert len(found) == 18 and found.tolist() == corners[::3].tolist()


def isolines(phases, domain_code):
    element = {"name": "C", "system_value": 0, "component_type": 3, "mask": 15, "used_mask": 0}
    constants = [element | {"index": n, "register": n} for n in range(2)]
    chunks = [(b"PCSG", signature(b"OSGN", constants))]
    shared = "dcl_input_control_point_count 1\ndcl_tessellator_domain domain_isoline"
    hull = f"""hs_5_0
        hs_decls
        {shared}
        dcl_output_control_point_count 1
        dcl_tessellator_partitioning partitioning_integer
        dcl_tessellator_output_primitive output_point
        dcl_hs_max_tessfactor l(2.0)
        {phases}"""
    domain = f"ds_5_0\n{shared}\ndcl_input vDomain.xy\ndcl_output o0.xyzw : OUT\n{domain_code}\nret"
    return {"hull": assemble(hull, chunks), "domain": assemble(domain, chunks)}


def test_phases_write_single_lanes_and_a_ret_ends_only_its_instance(backend):
    stages = isolines(
        """hs_fork_phase
        dcl_hs_fork_phase_instance_count 2
        dcl_input vForkInstanceID
        dcl_output_siv o0.x, finalLineDensityTessFactor
        dcl_output_siv o1.x, finalLineDetailTessFactor
        dcl_temps 1
        dcl_indexableTemp x0[1], 1
        dcl_indexrange o0.x 2
        mov r0.x, vForkInstanceID.x
        mov o[r0.x + 0].x, l(1.0)
        retc_z r0.x
        mov x0[0].x, l(2.0)
        mov o1.x, x0[0].x
        ret
        hs_join_phase
        dcl_hs_join_phase_instance_count 2
        dcl_input vJoinInstanceID
        dcl_input vpc0.x
        dcl_input vpc1.x
        dcl_output o0.y
        dcl_output o1.y
        dcl_temps 1
        dcl_indexableTemp x0[2], 4
        dcl_indexrange o0.y 2
        mov r0.x, vJoinInstanceID.x
        mov x0[r0.x + 0].w, vpc[r0.x + 0].x
        mul o[r0.x + 0].y, x0[r0.x + 0].w, l(10.0)
        ret""",
        """dcl_input vpc0.xy
        dcl_input vpc1.xy
        mov o0.xy, vDomain.xyxx
        mov o0.z, vpc0.y
        mov o0.w, vpc1.y""",
    )
    results = draw(
        backend, 1, topology="patch-list-1", capture={"so0": into(9, 4, "OUT")}, **stages
    )
    found = sorted(captured(results).view(np.float32).tolist())
    assert found == [[u, 0, 10, 20] for u in (0, 0.5, 1)]  # 10.5, 10.6, 11.7.8


def test_a_factor_above_the_declared_largest_stays_within_its_patch(backend):
    stages = isolines(
        """hs_fork_phase
        dcl_output_siv o0.x, finalLineDensityTessFactor
        dcl_output_siv o1.x, finalLineDetailTessFactor
        mov o0.x, l(64.0)
        mov o1.x, l(64.0)
        ret""",
        "mov o0.xyzw, vDomain.xyxy",
    )
    capture = {"so0": into(99, 2, "OUT.xy")}
    results = draw(backend, 2, topology="patch-list-1", capture=capture, **stages)
    found = captured(results).view(np.float32).tolist()
    assert sorted(found) == sorted([[u, v] for u in (0, 0.5, 1) for v in (0, 0.5)] * 2)
