/*-------------------------------------------------------------------------
 *
 * detect_test.c
 *	  Delimiter detection on known files and on random ones.
 *
 *-------------------------------------------------------------------------
 */
#undef NDEBUG
#include <assert.h>

#include "detect_reference.h"
#include "value_random.h"

static const ScDialect csv = {.protection = SC_PROTECT_QUOTES,
							  .quote = '"',
							  .escape = '"'};
static const ScDialect escaped = {.protection = SC_PROTECT_QUOTES,
								  .quote = '"',
								  .escape = '\\'};
static const ScDialect leading = {.protection = SC_PROTECT_LEADING_QUOTES,
								  .quote = '"',
								  .escape = '"',
								  .trim = true};
static const ScDialect text = {.protection = SC_PROTECT_BACKSLASH};
static const ScDialect bare = {.protection = SC_PROTECT_NOTHING};

static void
expect(const ScDialect *dialect, const char *data, int skip_lines, int columns,
	   char delimiter)
{
	for (size_t prefix = 0; prefix <= strlen(data); prefix++)
		assert(check_detection(dialect, data, strlen(data), skip_lines,
							   columns, prefix) == delimiter);
}

static void
test_known_files(void)
{
	ScDialect piped = {.protection = SC_PROTECT_QUOTES,
					   .quote = '|',
					   .escape = '|'};
	char delimiter;

	expect(&csv, "1,a\n2,b\n", 0, 2, ',');
	expect(&csv, "1\ta\r\n2\tb", 0, 0, '\t');
	expect(&csv, "1|a\r\r  \r2|b\r", 0, 2, '|');
	expect(&csv, "1;2,5\n", 0, 2, 0);
	expect(&csv, "1;2,5\n", 0, 0, 0);
	expect(&csv, "id;v\n1;2,5\n2;3,5\n", 0, 2, ';');
	expect(&csv, "1;2,5\n2;3\n", 0, 2, ';');
	expect(&csv, "1;2,5;x\n", 0, 3, ';');
	expect(&csv, "1;\"a,\n\"\"b,\"\n", 0, 2, ';');
	expect(&csv, "1;a\n2\n3;c\n4;d;e\n5;f,g\n", 0, 2, ';');
	expect(&csv, "1;a\n2\n", 0, 2, ';');
	expect(&csv, "1;a\n2,b\n", 0, 2, 0);
	expect(&csv, "1;a;b\n2;a;b\n", 0, 2, 0);
	expect(&csv, "1;a;b\n2;a\n3\n", 0, 0, ';');
	expect(&csv, "Sales, 2024\r\n\r\n1;a\r\n", 2, 2, ';');
	expect(&csv, "1:a\n2:b\n", 0, 2, 0);
	expect(&csv, "a\nb\n", 0, 1, ',');
	expect(&csv, "a;b\nc\n", 0, 1, 0);
	expect(&csv, "", 0, 2, ',');
	expect(&escaped, "1;\"a\\\",b\"\n", 0, 2, ';');
	expect(&leading, "1;3\" nail\n2; \"a;b\"\n", 0, 2, ';');
	expect(&text, "1\ta\\,b\n\\.\n1,2\n3,4\n", 0, 2, '\t');
	expect(&bare, "\"1|a\n\"2|b\n", 0, 2, '|');
	assert(sc_detect_delimiter(&piped, "|a|\n", 4, true, 0, 3, &delimiter) ==
		   SC_DETECT_UNSURE);
}

static void
test_sep_lines(void)
{
	static const struct
	{
		const char *data;
		size_t len;
	} cases[] = {{"sep=;\n1;a", 6},		{"sep=;\r\n1;a", 7}, {"SEP=;\r1;a", 6},
				 {"\"sep=;\"\r\n1", 9}, {"sep=;", 5},		 {"sep=\n1;a", 0},
				 {"sep=;;\n", 0},		{"\"sep=;\n\n", 0},	 {"sep", 0}};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
	{
		char delimiter = 0;

		assert(sc_detect_sep_line(cases[i].data, strlen(cases[i].data),
								  &delimiter) == cases[i].len);
		assert(delimiter == (cases[i].len > 0 ? ';' : 0));
	}
}

/* Past either limit the answer comes without waiting for the file's end. */
static void
test_limits(void)
{
	static const size_t widths[] = {4, 655, 656, 16384, 65535, 65536, 70000};
	static char data[200000];
	char delimiter;

	for (size_t i = 0; i < sizeof(widths) / sizeof(widths[0]); i++)
	{
		size_t width = widths[i];
		size_t enough = sc_max(width, sc_min(100 * width, 65536));

		for (size_t j = 0; j < sizeof(data); j++)
			data[j] = j % width == width - 1 ? '\n'
					  : j % width != 1		 ? 'x'
					  : j < enough			 ? ';'
											 : ',';
		assert(check_detection(&csv, data, sizeof(data), 0, 2, enough) == ';');
		assert(sc_detect_delimiter(&csv, data, enough, false, 0, 2,
								   &delimiter) == SC_DETECT_FOUND);
		assert(sc_detect_delimiter(&csv, data, enough - 1, false, 0, 2,
								   &delimiter) == SC_DETECT_MORE);
	}
}

static void
test_random_files(void)
{
	static const char alphabet[] = ",;\t|\"\\. \r\n\n\nxx;;";
	const ScDialect *dialects[] = {&csv, &escaped, &leading, &text, &bare};
	char data[40];

	for (int i = 0; i < 100000; i++)
	{
		int len = random_below(sizeof(data));

		for (int j = 0; j < len; j++)
			data[j] = alphabet[random_below(sizeof(alphabet) - 1)];
		check_detection(dialects[i % 5], data, len, random_below(3),
						random_below(4), random_below(len + 1));
	}
}

int
main(void)
{
	test_known_files();
	test_sep_lines();
	test_limits();
	test_random_files();
	return 0;
}
