/*-------------------------------------------------------------------------
 *
 * pglz_encode_test.c
 *	  We compress to the server's bytes, and give up where it does.
 *
 *-------------------------------------------------------------------------
 */
#include "pglz_reference.h"
#include "value_random.h"

#define LONGEST 100000

static char input[LONGEST];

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

/* Lengths around the ends of rounds and segments are the risky ones. */
static void
test_lengths(void)
{
	static const size_t edges[] = {0,	 64,   128,	  256,	 512,
								   1024, 4096, 24576, 24849, 45056};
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

/*
 * Few letters make long chains of near matches, where it matters when the
 * server stops.  Each set has bytes that its hash confuses with each other.
 */
static void
test_crowded_buckets(void)
{
	static const char *const sets[] = {"ab", "aeim", "\1\4\20\100",
									   "\xFF\xFE\1\xFB"};

	for (int round = 0; round < 600; round++)
	{
		const char *letters = sets[round % 4];
		size_t len = 32 + random_below(round % 3 == 0 ? 6000 : 300);

		fill_with_repeats(len, (int) strlen(letters), 2 + round % 150);
		for (size_t i = 0; i < len; i++)
			input[i] = letters[(size_t) input[i]];
		check_pglz(input, len);
	}
}

/* The last three bytes can match, but only before one particular fourth. */
static void
test_last_bytes(void)
{
	int matched = 0;

	for (int round = 0; round < 20000; round++)
	{
		memset(input, 'x', 40);
		for (int i = 0; i < 3; i++)
			input[i] = input[37 + i] = (char) (random_below(8) - 3);
		input[3] = (char) random_below(256);
		matched += check_pglz(input, 40) < 12;
	}
	require(matched > 10 && matched < 1000, "the last bytes never matched", 0);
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
		given_up += check_pglz(input, 9000) == 0;
	}
	require(given_up > 0 && given_up < 20, "the limit was not crossed", 0);
}

/* The repository's own files serve as real prose and source code. */
static void
test_file(const char *path)
{
	FILE *file = fopen(path, "r");
	size_t len;

	require(file != NULL, path, 0);
	len = fread(input, 1, LONGEST, file);
	fclose(file);
	require(check_pglz(input, len) > 0, path, len);
}

int
main(void)
{
	test_lengths();
	test_crowded_buckets();
	test_last_bytes();
	test_late_first_match();
	test_file("README.md");
	test_file("docs/architecture.md");
	test_file("src/kernel/split.h");
	test_file("t/conftest.py");
	return 0;
}
