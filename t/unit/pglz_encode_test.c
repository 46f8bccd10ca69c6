/*-------------------------------------------------------------------------
 *
 * pglz_encode_test.c
 *	  The server reads what we compress, and gives up where we do.
 *
 *-------------------------------------------------------------------------
 */
#include "pglz_reference.h"
#include "value_random.h"

#define LONGEST 100000

static char input[LONGEST];

/* The server's size for the input, or 0 if it gives up. */
static size_t
servers_size(size_t len)
{
	static char packed[LONGEST + 4];
	int32_t size = pglz_compress(input, (int32_t) len, packed, NULL);

	return size < 0 ? 0 : (size_t) size;
}

/* Mix random bytes with repeats of up to "longest" bytes. */
static void
fill_with_repeats(size_t len, int alphabet, int longest)
{
	for (size_t pos = 0; pos < len;)
	{
		/* Half of the distances lie around the largest that the format has. */
		size_t back = random_below(2) ? 1 + random_below(300)
									  : 4090 + random_below(10);
		size_t end = sc_min(len, pos + 1 + random_below(longest));

		if (back > pos || random_below(2))
			input[pos++] = (char) random_below(alphabet);
		else
			for (; pos < end; pos++)
				input[pos] = input[pos - back];
	}
}

/* Lengths around the ends of lanes, rounds and segments are the risky ones. */
static void
test_round_trips(void)
{
	static const size_t edges[] = {0, 64, 1024, 4096, 8192, 32768, 61440};
	static const int longest[] = {6, 20, 300, 5000};
	int compressed = 0;

	for (size_t i = 0; i < sizeof(edges) / sizeof(edges[0]); i++)
	{
		for (size_t len = sc_max(edges[i], 20) - 20; len < edges[i] + 44;
			 len++)
		{
			fill_with_repeats(len, 1 << random_below(9), longest[len % 4]);
			compressed += check_pglz(input, len) > 0;
		}
	}
	require(compressed > 300, "too few inputs were compressed", 0);
}

static void
test_shortest_input(void)
{
	memset(input, 'x', 40);
	for (size_t len = 0; len < 40; len++)
		require((check_pglz(input, len) > 0) == (servers_size(len) > 0),
				"the least length differs from the server's", len);
}

/* Bytes without any repeat, and then a run that would compress very well. */
static void
test_late_first_match(void)
{
	int given_up = 0;

	for (size_t run = 900; run < 920; run++)
	{
		for (size_t i = 0; i < run; i++)
			input[i] = (char) (i % 2 == 0 ? 1 + i / 2 % 100 : 128 + i / 200);
		memset(input + run, 0, 9000);
		given_up += servers_size(9000) == 0;
		require((check_pglz(input, 9000) > 0) == (servers_size(9000) > 0),
				"giving up differs from the server's", run);
	}
	require(given_up > 0 && given_up < 20, "the limit was not crossed", 0);
}

/* The repository's own files serve as real prose and source code. */
static void
test_size(const char *path)
{
	FILE *file = fopen(path, "r");
	size_t len;
	size_t size;

	require(file != NULL, path, 0);
	len = fread(input, 1, LONGEST, file);
	fclose(file);
	size = check_pglz(input, len);
	require(size > 0 && size * 10 <= servers_size(len) * 11,
			"the result is over a tenth larger than the server's", len);
}

int
main(void)
{
	test_round_trips();
	test_shortest_input();
	test_late_first_match();
	test_size("README.md");
	test_size("docs/architecture.md");
	test_size("src/kernel/split.h");
	test_size("t/conftest.py");
	return 0;
}
