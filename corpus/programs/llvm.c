/* Compiles one function with LLVM's x86 code generator, and prints its instructions. */
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMModuleRef module = LLVMModuleCreateWithName("module");
  LLVMValueRef answer = LLVMAddFunction(module, "answer", LLVMFunctionType(LLVMInt32Type(), 0, 0, 0));
  LLVMBuilderRef builder = LLVMCreateBuilder();
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(answer, "entry"));
  LLVMBuildRet(builder, LLVMConstInt(LLVMInt32Type(), 42, 0));

  const char *triple = "x86_64-linux-gnu";
  char *error;
  LLVMTargetRef target;
  LLVMMemoryBufferRef text;
  if (LLVMGetTargetFromTriple(triple, &target, &error))
    return 1;
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &error, &text))
    return 2;
  puts(strstr(LLVMGetBufferStart(text), "movl\t$42, %eax") ? "it returns 42" : "it does not");
  return 0;
}
