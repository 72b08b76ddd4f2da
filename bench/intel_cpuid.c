/* Preloaded, it answers UD2 as CPUID would on the Intel server whose signature (EAX of leaf 1) is in CPUID_SIGNATURE.
 * `run` puts UD2 in place of CPUID in scratch copies of both libraries, which works on processors that cannot trap CPUID. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

static unsigned signature;

static void answer(int signal_number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	unsigned result[4] = { 0 };
	if (memcmp(info->si_addr, "\x0f\x0b", 2)) {
		signal(signal_number, SIG_DFL);
		return;
	}
	switch ((unsigned)registers[REG_RAX]) {
	case 0:
		result[0] = 0x1b;
		memcpy(&result[1], "GenuntelineI", 12);
		break;
	case 1:
		result[0] = signature;
		break;
	case 0xa:
		result[0] = 0x8300805;
		result[3] = 0x8604;
		break;
	}
	registers[REG_RAX] = result[0];
	registers[REG_RBX] = result[1];
	registers[REG_RCX] = result[2];
	registers[REG_RDX] = result[3];
	registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void install(void)
{
	const char *text = getenv("CPUID_SIGNATURE");
	signature = text ? strtoul(text, NULL, 0) : 0;
	sigaction(SIGILL, &(struct sigaction){ .sa_sigaction = answer, .sa_flags = SA_SIGINFO }, NULL);
}
