/*-------------------------------------------------------------------------
 *
 * kernel.c
 *	  The list of kernels, and the choice among them.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel/instances.h"

const ScKernel *const sc_kernels[] = {
#if defined(__x86_64__)
	&sc_kernel_avx512,	 &sc_kernel_avx2,
	&sc_kernel_sse2,
#elif defined(__aarch64__)
	&sc_kernel_neon,
#endif
	&sc_kernel_portable, NULL,
};

const ScKernel *
sc_kernel_best(void)
{
	const ScKernel *const *kernel = sc_kernels;

	while (kernel[1] != NULL && !(*kernel)->usable())
		kernel++;
	return *kernel;
}

const ScKernel *
sc_kernel_named(const char *name)
{
	const ScKernel *const *kernel = sc_kernels;

	while (*kernel != NULL && strcmp((*kernel)->name, name) != 0)
		kernel++;
	return *kernel;
}
