/* commands PFM PERF: the time of `pfm stat true` beside `perf stat true`, from fork to exit. They take turns. */
#include <fcntl.h>

#include "rounds.h"

static double milliseconds(char *const words[])
{
	double begin = now_ns();
	if (!fork()) {
		dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
		execvp(words[0], words);
		_exit(127);
	}
	join();
	return (now_ns() - begin) / 1e6;
}

int main(int argc, char **argv)
{
	double ours[ROUNDS], perfs[ROUNDS], alone[ROUNDS];
	if (argc != 3)
		return 2;
	for (int round = 0; round < ROUNDS; round++) {
		perfs[round] = milliseconds((char *[]){ argv[2], "stat", "true", NULL });
		ours[round] = milliseconds((char *[]){ argv[1], "stat", "true", NULL });
		alone[round] = milliseconds((char *[]){ "true", NULL });
	}
	double perf = median(perfs), pfm = median(ours);
	printf("%-50s%10.2f%10.2f%12.2f%14.1f\n", "stat true", perf, pfm, median(alone), perf / pfm);
	return 0;
}
