/* libpfm4's structure layouts and constants, as its binaries have them.
 * Offsets are checked by the compiler, so also for a data model that cannot be run here. */
#include "check.h"

#define BY_MODEL(lp64, ilp32) (sizeof(void *) == 8 ? lp64 : ilp32)
#define SIZE(type, abi0, lp64, ilp32) _Static_assert(sizeof(type) == BY_MODEL(lp64, ilp32) && abi0 == sizeof(type), #type)
#define AT(type, field, lp64, ilp32) _Static_assert(offsetof(type, field) == BY_MODEL(lp64, ilp32), #field)
#define IS(name, value) _Static_assert(name == value, #name)

SIZE(pfm_pmu_info_t, PFM_PMU_INFO_ABI0, 56, 44);
AT(pfm_pmu_info_t, name, 0, 0);
AT(pfm_pmu_info_t, desc, 8, 4);
AT(pfm_pmu_info_t, size, 16, 8);
AT(pfm_pmu_info_t, pmu, 24, 12);
AT(pfm_pmu_info_t, type, 28, 16);
AT(pfm_pmu_info_t, nevents, 32, 20);
AT(pfm_pmu_info_t, first_event, 36, 24);
AT(pfm_pmu_info_t, max_encoding, 40, 28);
AT(pfm_pmu_info_t, num_cntrs, 44, 32);
AT(pfm_pmu_info_t, num_fixed_cntrs, 48, 36);

SIZE(pfm_event_info_t, PFM_EVENT_INFO_ABI0, 64, 48);
AT(pfm_event_info_t, name, 0, 0);
AT(pfm_event_info_t, desc, 8, 4);
AT(pfm_event_info_t, equiv, 16, 8);
AT(pfm_event_info_t, size, 24, 12);
AT(pfm_event_info_t, code, 32, 16);
AT(pfm_event_info_t, pmu, 40, 24);
AT(pfm_event_info_t, dtype, 44, 28);
AT(pfm_event_info_t, idx, 48, 32);
AT(pfm_event_info_t, nattrs, 52, 36);
AT(pfm_event_info_t, reserved, 56, 40);

SIZE(pfm_event_attr_info_t, PFM_ATTR_INFO_ABI0, 64, 48);
AT(pfm_event_attr_info_t, name, 0, 0);
AT(pfm_event_attr_info_t, desc, 8, 4);
AT(pfm_event_attr_info_t, equiv, 16, 8);
AT(pfm_event_attr_info_t, size, 24, 12);
AT(pfm_event_attr_info_t, code, 32, 16);
AT(pfm_event_attr_info_t, type, 40, 24);
AT(pfm_event_attr_info_t, idx, 44, 28);
AT(pfm_event_attr_info_t, ctrl, 48, 32);
AT(pfm_event_attr_info_t, dfl_val64, 56, 40);
AT(pfm_event_attr_info_t, dfl_str, 56, 40);
AT(pfm_event_attr_info_t, dfl_bool, 56, 40);
AT(pfm_event_attr_info_t, dfl_int, 56, 40);

SIZE(pfm_pmu_encode_arg_t, PFM_RAW_ENCODE_ABI0, 32, 20);
AT(pfm_pmu_encode_arg_t, codes, 0, 0);
AT(pfm_pmu_encode_arg_t, fstr, 8, 4);
AT(pfm_pmu_encode_arg_t, size, 16, 8);
AT(pfm_pmu_encode_arg_t, count, 24, 12);
AT(pfm_pmu_encode_arg_t, idx, 28, 16);

SIZE(pfm_perf_encode_arg_t, PFM_PERF_ENCODE_ABI0, 40, 28);
AT(pfm_perf_encode_arg_t, attr, 0, 0);
AT(pfm_perf_encode_arg_t, fstr, 8, 4);
AT(pfm_perf_encode_arg_t, size, 16, 8);
AT(pfm_perf_encode_arg_t, idx, 24, 12);
AT(pfm_perf_encode_arg_t, cpu, 28, 16);
AT(pfm_perf_encode_arg_t, flags, 32, 20);
AT(pfm_perf_encode_arg_t, pad0, 36, 24);

SIZE(pfm_full_event_t, PFM_FULL_EVENT_ABI0, 272, 268);
SIZE(pfm_metric_info_t, PFM_METRIC_INFO_ABI0, 64, 36);
SIZE(struct perf_event_attr, PERF_ATTR_SIZE_VER8, 136, 136);
AT(struct perf_event_attr, config3, 128, 128);

/* This file is also built on the headers of release 0.1.0, which have no plans. */
#ifdef PFM_PLAN_ABI0
#define FROZEN(type, last, abi0, lp64, ilp32) \
	_Static_assert(abi0 == BY_MODEL(lp64, ilp32) && offsetof(type, last) + sizeof(int) == abi0, #type)
FROZEN(pfm_plan_t, watchdog, PFM_PLAN_ABI0, 64, 44);
FROZEN(pfm_plan_run_t, highest_paranoid, PFM_PLAN_RUN_ABI0, 32, 20);
FROZEN(pfm_plan_counter_t, fixed_counter, PFM_PLAN_COUNTER_ABI0, 88, 56);
FROZEN(pfm_plan_event_t, run, PFM_PLAN_EVENT_ABI0, 64, 36);
FROZEN(pfm_plan_metric_t, run, PFM_PLAN_METRIC_ABI0, 56, 32);
FROZEN(pfm_count_t, reserved, PFM_COUNT_ABI0, 96, 76);
FROZEN(pfm_region_t, depth, PFM_REGION_ABI0, 80, 56);
#endif

IS(LIBPFM_VERSION, 262144);
IS(LIBPFM_ABI_VERSION, 0);
IS(PFM_PLM0, 1);
IS(PFM_PLM1, 2);
IS(PFM_PLM2, 4);
IS(PFM_PLM3, 8);
IS(PFM_PLMH, 16);
IS(PFM_SUCCESS, 0);
IS(PFM_ERR_NOTSUPP, -1);
IS(PFM_ERR_INVAL, -2);
IS(PFM_ERR_NOINIT, -3);
IS(PFM_ERR_NOTFOUND, -4);
IS(PFM_ERR_FEATCOMB, -5);
IS(PFM_ERR_UMASK, -6);
IS(PFM_ERR_NOMEM, -7);
IS(PFM_ERR_ATTR, -8);
IS(PFM_ERR_ATTR_VAL, -9);
IS(PFM_ERR_ATTR_SET, -10);
IS(PFM_ERR_TOOMANY, -11);
IS(PFM_ERR_TOOSMALL, -12);

IS(sizeof(pfm_pmu_type_t), 4);
IS(PFM_PMU_TYPE_UNKNOWN, 0);
IS(PFM_PMU_TYPE_CORE, 1);
IS(PFM_PMU_TYPE_UNCORE, 2);
IS(PFM_PMU_TYPE_OS_GENERIC, 3);
IS(PFM_PMU_TYPE_MAX, 4);

IS(sizeof(pfm_attr_t), 4);
IS(PFM_ATTR_NONE, 0);
IS(PFM_ATTR_UMASK, 1);
IS(PFM_ATTR_MOD_BOOL, 2);
IS(PFM_ATTR_MOD_INTEGER, 3);
IS(PFM_ATTR_RAW_UMASK, 4);
IS(PFM_ATTR_MAX, 5);

IS(sizeof(pfm_dtype_t), 4);
IS(PFM_DTYPE_UNKNOWN, 0);
IS(PFM_DTYPE_UINT64, 1);
IS(PFM_DTYPE_INT64, 2);
IS(PFM_DTYPE_DOUBLE, 3);
IS(PFM_DTYPE_FIXED, 4);
IS(PFM_DTYPE_RATIO, 5);
IS(PFM_DTYPE_CHAR8, 6);
IS(PFM_DTYPE_MAX, 7);

IS(sizeof(pfm_attr_ctrl_t), 4);
IS(PFM_ATTR_CTRL_UNKNOWN, 0);
IS(PFM_ATTR_CTRL_PMU, 1);
IS(PFM_ATTR_CTRL_PERF_EVENT, 2);
IS(PFM_ATTR_CTRL_MAX, 3);

IS(sizeof(pfm_os_t), 4);
IS(PFM_OS_NONE, 0);
IS(PFM_OS_PERF_EVENT, 1);
IS(PFM_OS_PERF_EVENT_EXT, 2);
IS(PFM_OS_MAX, 3);

IS(sizeof(pfm_event_info_spec_t), 4);
IS(PFM_EVENT_INFO_SPEC_NA, 0);
IS(PFM_EVENT_INFO_SPEC_TRUE, 1);
IS(PFM_EVENT_INFO_SPEC_FALSE, 2);

IS(sizeof(pfm_pmu_t), 4);
IS(PFM_PMU_NONE, 0);
IS(PFM_PMU_PERF_EVENT, 51);
IS(PFM_PMU_PERF_EVENT_RAW, 114);
IS(PFM_PMU_ARM_V2, 516);
IS(PFM_PMU_AMD64_FAM1AH_ZEN6_L3, 699);
IS(PFM_PMU_MAX, 1024);

/* Where libpfm4's header contradicts the kernel or does not compile */
IS(PERF_SAMPLE_BRANCH_CALL, 0x2000);
IS(PERF_EVENT_MISC_CPUMODE_MASK, 7);
IS(PERF_MEM_S(HOPS, 3), 4ULL << 43);

/* `bit` counts in declaration order, which starts at the high end on big-endian machines. */
#define BITS(type, field, lp64, ilp32, bit, width) \
	do { \
		type value; \
		uint32_t unit; \
		memset(&value, 0, sizeof value); \
		value.field--; \
		memcpy(&unit, (char *)&value + BY_MODEL(lp64, ilp32), sizeof unit); \
		EQUAL(unit, ((1U << width) - 1) << (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 32 - bit - width : bit)); \
	} while (0)

static void bit_fields(void)
{
	BITS(pfm_pmu_info_t, is_present, 52, 40, 0, 1);
	BITS(pfm_pmu_info_t, is_dfl, 52, 40, 1, 1);
	BITS(pfm_pmu_info_t, reserved_bits, 52, 40, 2, 30);
	BITS(pfm_event_info_t, is_precise, 60, 44, 0, 1);
	BITS(pfm_event_info_t, is_speculative, 60, 44, 1, 2);
	BITS(pfm_event_info_t, support_hw_smpl, 60, 44, 3, 1);
	BITS(pfm_event_info_t, reserved_bits, 60, 44, 4, 28);
	BITS(pfm_event_attr_info_t, is_dfl, 52, 36, 0, 1);
	BITS(pfm_event_attr_info_t, is_precise, 52, 36, 1, 1);
	BITS(pfm_event_attr_info_t, is_speculative, 52, 36, 2, 2);
	BITS(pfm_event_attr_info_t, support_hw_smpl, 52, 36, 4, 1);
	BITS(pfm_event_attr_info_t, support_no_mods, 52, 36, 5, 1);
	BITS(pfm_event_attr_info_t, reserved_bits, 52, 36, 6, 26);
}

CASES(CASE(bit_fields))
