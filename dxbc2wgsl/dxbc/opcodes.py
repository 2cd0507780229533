"""One row for each opcode: it drives decoding, disassembly and the lifting of plain arithmetic.

A row has the number, the name, the signature and the family. A signature is
`destinations:sources`, a letter for each operand:

    f float    i signed    u unsigned    n integer of either sign    c bit count, taken modulo 32
    d double   x any bits  m bits, or a condition mask               b condition
    r resource, UAV or groupshared memory     s sampler              l label or interface

Then come the IR operation that gives each destination, or an atomic's function, and in parentheses
the level of support unless it is exact.
"""

from typing import Final

from mypy_extensions import i64

# Opcode.family: which part of the lifter takes it.
ARITHMETIC: Final = 0
FLOW: Final = 1
GEOMETRY_OR_HULL: Final = 2
TEXTURE: Final = 3
DECLARATION: Final = 4
MOVE: Final = 5
BUFFER: Final = 6
ATOMIC: Final = 7
SYNC: Final = 8
DOUBLE: Final = 9
EVALUATE: Final = 10
DEBUG: Final = 11
_FAMILIES: Final = """
    arithmetic flow geometry_or_hull texture declaration move buffer atomic sync double evaluate
    debug no_effect
""".split()


class Opcode:
    def __init__(self, row: str) -> None:
        columns, _, support = row.partition("(")
        number, name, signature, family, *operations = columns.split()
        self.number: i64 = int(number)
        self.name = name
        self.destinations, _, self.sources = signature.partition(":")
        self.results: i64 = len(self.destinations)
        self.family: i64 = _FAMILIES.index(family)
        self.opens = name in ("if", "loop", "switch")
        self.closes = name in ("endif", "endloop", "endswitch")
        self.is_case = name in ("case", "default")
        self.is_break = name in ("break", "breakc")
        self.is_continue = name in ("continue", "continuec")
        self.operations = operations
        self.support = support.removesuffix(")") or "exact"


_TABLE: Final = """
0 add f:ff arithmetic fadd
1 and m:mm arithmetic and
2 break : flow
3 breakc :b flow
4 call :l flow
5 callc :bl flow
6 case :i flow
7 continue : flow
8 continuec :b flow
9 cut : geometry_or_hull (emulated)
10 default : flow
11 deriv_rtx f:f arithmetic ddx
12 deriv_rty f:f arithmetic ddy
13 discard :b flow
14 div f:ff arithmetic fdiv
15 dp2 f:ff arithmetic dot
16 dp3 f:ff arithmetic dot
17 dp4 f:ff arithmetic dot
18 else : flow
19 emit : geometry_or_hull (emulated)
20 emit_then_cut : geometry_or_hull (emulated)
21 endif : flow
22 endloop : flow
23 endswitch : flow
24 eq b:ff arithmetic feq
25 exp f:f arithmetic exp2
26 frc f:f arithmetic fract
27 ftoi i:f arithmetic ftoi
28 ftou u:f arithmetic ftou
29 ge b:ff arithmetic fge
30 iadd n:nn arithmetic iadd
31 if :b flow
32 ieq b:nn arithmetic ieq
33 ige b:ii arithmetic ige
34 ilt b:ii arithmetic ilt
35 imad n:nnn arithmetic imad
36 imax i:ii arithmetic imax
37 imin i:ii arithmetic imin
38 imul in:nn arithmetic imul_hi imul
39 ine b:nn arithmetic ine
40 ineg n:n arithmetic ineg
41 ishl n:nc arithmetic ishl
42 ishr i:ic arithmetic ishr
43 itof f:i arithmetic itof
44 label :l flow
45 ld x:ir texture
46 ldms x:iri texture
47 log f:f arithmetic log2
48 loop : flow
49 lt b:ff arithmetic flt
50 mad f:fff arithmetic fmad
51 min f:ff arithmetic fmin
52 max f:ff arithmetic fmax
53 customdata : declaration
54 mov x:x move
55 movc x:bxx move
56 mul f:ff arithmetic fmul
57 ne b:ff arithmetic fne
58 nop : no_effect
59 not m:m arithmetic not
60 or m:mm arithmetic or
61 resinfo x:ur texture
62 ret : flow
63 retc :b flow
64 round_ne f:f arithmetic round
65 round_ni f:f arithmetic floor
66 round_pi f:f arithmetic ceil
67 round_z f:f arithmetic trunc
68 rsq f:f arithmetic rsq
69 sample f:frs texture
70 sample_c f:frsf texture
71 sample_c_lz f:frsf texture
72 sample_l f:frsf texture
73 sample_d f:frsff texture
74 sample_b f:frsf texture
75 sqrt f:f arithmetic sqrt
76 switch :n flow
77 sincos ff:f arithmetic sin cos
78 udiv uu:uu arithmetic udiv umod
79 ult b:uu arithmetic ult
80 uge b:uu arithmetic uge
81 umul un:nn arithmetic umul_hi imul
82 umad n:nnn arithmetic imad
83 umax u:uu arithmetic umax
84 umin u:uu arithmetic umin
85 ushr u:uc arithmetic ushr
86 utof f:u arithmetic utof
87 xor m:mm arithmetic xor
88 dcl_resource :r declaration
89 dcl_constantbuffer :r declaration
90 dcl_sampler :s declaration
91 dcl_indexrange x: declaration
92 dcl_outputtopology : declaration
93 dcl_inputprimitive : declaration
94 dcl_maxout : declaration
95 dcl_input x: declaration
96 dcl_input_sgv x: declaration
97 dcl_input_siv x: declaration
98 dcl_input_ps x: declaration
99 dcl_input_ps_sgv x: declaration
100 dcl_input_ps_siv x: declaration
101 dcl_output x: declaration
102 dcl_output_sgv x: declaration
103 dcl_output_siv x: declaration
104 dcl_temps : declaration
105 dcl_indexableTemp : declaration
106 dcl_globalFlags : declaration
108 lod f:frs texture (approximated)
109 gather4 x:frs texture
110 samplepos f:ru texture (emulated)
111 sampleinfo x:r texture
113 hs_decls : geometry_or_hull (emulated)
114 hs_control_point_phase : geometry_or_hull (emulated)
115 hs_fork_phase : geometry_or_hull (emulated)
116 hs_join_phase : geometry_or_hull (emulated)
117 emit_stream :r geometry_or_hull (emulated)
118 cut_stream :r geometry_or_hull (emulated)
119 emit_then_cut_stream :r geometry_or_hull (emulated)
120 fcall :l flow (emulated)
121 bufinfo u:r buffer
122 deriv_rtx_coarse f:f arithmetic ddx_coarse
123 deriv_rtx_fine f:f arithmetic ddx_fine
124 deriv_rty_coarse f:f arithmetic ddy_coarse
125 deriv_rty_fine f:f arithmetic ddy_fine
126 gather4_c f:frsf texture
127 gather4_po x:firs texture (approximated)
128 gather4_po_c f:firsf texture (approximated)
129 rcp f:f arithmetic rcp
130 f32tof16 u:f arithmetic f32tof16
131 f16tof32 f:u arithmetic f16tof32
132 uaddc uu:uu arithmetic uadd carry
133 usubb uu:uu arithmetic usub borrow
134 countbits u:u arithmetic count_bits
135 firstbit_hi u:u arithmetic firstbit_hi
136 firstbit_lo u:u arithmetic firstbit_lo
137 firstbit_shi u:i arithmetic firstbit_shi
138 ubfe u:ccu arithmetic ubfe
139 ibfe i:cci arithmetic ibfe
140 bfi u:ccuu arithmetic bfi
141 bfrev u:u arithmetic reverse_bits
142 swapc xx:bxx move
143 dcl_stream :r declaration
144 dcl_function_body : declaration
145 dcl_function_table : declaration
146 dcl_interface : declaration
147 dcl_input_control_point_count : declaration
148 dcl_output_control_point_count : declaration
149 dcl_tessellator_domain : declaration
150 dcl_tessellator_partitioning : declaration
151 dcl_tessellator_output_primitive : declaration
152 dcl_hs_max_tessfactor : declaration
153 dcl_hs_fork_phase_instance_count : declaration
154 dcl_hs_join_phase_instance_count : declaration
155 dcl_thread_group : declaration
156 dcl_uav_typed :r declaration
157 dcl_uav_raw :r declaration
158 dcl_uav_structured :r declaration
159 dcl_tgsm_raw :r declaration
160 dcl_tgsm_structured :r declaration
161 dcl_resource_raw :r declaration
162 dcl_resource_structured :r declaration
163 ld_uav_typed x:ur texture
164 store_uav_typed r:ux texture
165 ld_raw x:ur buffer
166 store_raw r:ux buffer
167 ld_structured x:uur buffer
168 store_structured r:uux buffer
169 atomic_and r:uu atomic and
170 atomic_or r:uu atomic or
171 atomic_xor r:uu atomic xor
172 atomic_cmp_store r:uuu atomic compare_exchange
173 atomic_iadd r:un atomic add
174 atomic_imax r:ui atomic signed_max
175 atomic_imin r:ui atomic signed_min
176 atomic_umax r:uu atomic max
177 atomic_umin r:uu atomic min
178 imm_atomic_alloc ur: atomic add
179 imm_atomic_consume ur: atomic sub
180 imm_atomic_iadd ur:un atomic add
181 imm_atomic_and ur:uu atomic and
182 imm_atomic_or ur:uu atomic or
183 imm_atomic_xor ur:uu atomic xor
184 imm_atomic_exch ur:uu atomic exchange
185 imm_atomic_cmp_exch ur:uuu atomic compare_exchange
186 imm_atomic_imax ur:ui atomic signed_max
187 imm_atomic_imin ur:ui atomic signed_min
188 imm_atomic_umax ur:uu atomic max
189 imm_atomic_umin ur:uu atomic min
190 sync : sync
191 dadd d:dd double dadd (emulated)
192 dmax d:dd double dmax (emulated)
193 dmin d:dd double dmin (emulated)
194 dmul d:dd double dmul (emulated)
195 deq b:dd double deq (emulated)
196 dge b:dd double dge (emulated)
197 dlt b:dd double dlt (emulated)
198 dne b:dd double dne (emulated)
199 dmov d:d double (emulated)
200 dmovc d:bdd double (emulated)
201 dtof u:d double dtof (emulated)
202 ftod d:x double ftod (emulated)
203 eval_snapped f:fi evaluate (approximated)
204 eval_sample_index f:fi evaluate (approximated)
205 eval_centroid f:f evaluate (emulated)
206 dcl_gsinstances : declaration
207 abort : debug (refused)
208 debug_break : no_effect
210 ddiv d:dd double ddiv (emulated)
211 dfma d:ddd double dfma (emulated)
212 drcp d:d double drcp (emulated)
213 msad u:uuu arithmetic msad
214 dtoi i:d double dtoi (emulated)
215 dtou u:d double dtou (emulated)
216 itod d:i double itod (emulated)
217 utod d:u double utod (emulated)
219 gather4_s xu:frs texture (emulated)
220 gather4_c_s fu:frsf texture (emulated)
221 gather4_po_s xu:firs texture (approximated)
222 gather4_po_c_s fu:firsf texture (approximated)
223 ld_s xu:ir texture (emulated)
224 ldms_s xu:iri texture (emulated)
225 ld_uav_typed_s xu:ur texture (emulated)
226 ld_raw_s xu:ur buffer (emulated)
227 ld_structured_s xu:uur buffer (emulated)
228 sample_l_s fu:frsf texture (emulated)
229 sample_c_lz_s fu:frsf texture (emulated)
230 sample_cl_s fu:frsf texture (approximated)
231 sample_b_cl_s fu:frsff texture (approximated)
232 sample_d_cl_s fu:frsfff texture (approximated)
233 sample_c_cl_s fu:frsff texture (approximated)
234 check_access_fully_mapped b:u arithmetic is_nonzero (emulated)
"""
OPCODES: Final = [Opcode(row) for row in _TABLE.strip().splitlines()]
BY_NAME: Final = {opcode.name: opcode for opcode in OPCODES}
# No blob has these. They stand for Direct3D 9's arithmetic, and for that of its preshaders.
_SYNTHETIC_TABLE: Final = """
235 safe_rcp f:f arithmetic safe_rcp
236 safe_rsq f:f arithmetic safe_rsq
237 safe_exp f:f arithmetic safe_exp
238 safe_log f:f arithmetic safe_log
239 safe_pow f:ff arithmetic safe_pow
240 asin f:f arithmetic asin
241 acos f:f arithmetic acos
242 atan f:f arithmetic atan
243 atan2 f:ff arithmetic atan2
"""
SYNTHETIC: Final = {row.split()[1]: Opcode(row) for row in _SYNTHETIC_TABLE.strip().splitlines()}
IF: Final = BY_NAME["if"]
ELSE: Final = BY_NAME["else"]
END_IF: Final = BY_NAME["endif"]
LOOP: Final = BY_NAME["loop"]
END_LOOP: Final = BY_NAME["endloop"]
SWITCH: Final = BY_NAME["switch"]
RETURN: Final = BY_NAME["ret"]
