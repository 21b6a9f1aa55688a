;;; mlir-analyzer.el --- MLIR with mlir-analyzer, through Eglot -*- lexical-binding: t -*-

;;; Commentary:

;; Starts mlir-analyzer in MLIR files.  It uses LLVM's `mlir-mode' where that is installed.

;;; Code:

(require 'eglot)

(define-derived-mode mlir-analyzer-mode prog-mode "MLIR"
  "A plain mode for MLIR, for those who lack LLVM's."
  (modify-syntax-entry ?/ ". 12")
  (modify-syntax-entry ?\n ">")
  (dolist (part '(?% ?. ?@ ?^ ?# ?!))
    (modify-syntax-entry part "_"))
  (setq-local comment-start "// ")
  (setq-local font-lock-defaults '((("%\\(?:\\sw\\|\\s_\\)+" . font-lock-variable-name-face)))))

(let ((mode (if (require 'mlir-mode nil t) 'mlir-mode 'mlir-analyzer-mode)))
  (add-to-list 'auto-mode-alist (cons "\\.\\(?:mlir\\|ttg?ir\\)\\'" mode))
  (add-to-list 'eglot-server-programs (list mode "mlir-analyzer"))
  (add-hook (intern (format "%s-hook" mode)) #'eglot-ensure))

(provide 'mlir-analyzer)
;;; mlir-analyzer.el ends here
