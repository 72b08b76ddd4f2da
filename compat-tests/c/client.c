/* An ordinary client, in the common subset of C and C++. It builds against libpfm4 too. */
#include <perfmon/pfmlib.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
	perf_event_attr_t attr;
	pfm_perf_encode_arg_t arg;
	pfm_event_info_t event;
	char *fstr = NULL;
	int n;

	memset(&attr, 0, sizeof attr);
	memset(&arg, 0, sizeof arg);
	memset(&event, 0, sizeof event);
	arg.attr = &attr;
	arg.fstr = &fstr;
	if (pfm_initialize() || pfm_get_os_event_encoding("cs:u", PFM_PLM0, PFM_OS_PERF_EVENT, &arg) ||
	    pfm_get_event_info(arg.idx, PFM_OS_PERF_EVENT, &event))
		return 1;
	printf("%s type=%u config=%" PRIu64, fstr, attr.type, (uint64_t)attr.config);
	free(fstr);

	pfm_for_each_event_attr(n, &event) {
		pfm_event_attr_info_t attribute;
		memset(&attribute, 0, sizeof attribute);
		if (pfm_get_event_attr_info(arg.idx, n, PFM_OS_PERF_EVENT, &attribute))
			return 1;
		printf(" %s=%d", attribute.name, attribute.dfl_bool);
	}
	pfm_terminate();
	return 0;
}
